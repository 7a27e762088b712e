"""Advice in plain sentences."""

from typing import Any, assert_never

from bayesopt_cli.insight import findings
from bayesopt_cli.insight.findings import Advice
from bayesopt_cli.ledger.changes import listing
from bayesopt_cli.show.figures import counted, figure

KINDS = {
    findings.TooFew: "too_few_trials",
    findings.AllFailed: "all_failed",
    findings.AllEqual: "all_equal",
    findings.PoorFit: "poor_fit",
    findings.OnBound: "on_bound",
    findings.NoEffect: "no_effect",
    findings.Noisy: "noisy",
    findings.FailingRegion: "failing_region",
    findings.LittleLeft: "little_left",
}


def advice_data(advice: Advice) -> dict[str, Any]:
    """As JSON has it."""
    return {"kind": KINDS[type(advice)], "parameters": _parameters(advice), "text": sentence(advice)}


def sentence(advice: Advice) -> str:
    match advice:
        case findings.TooFew(results, needed):
            return f"Too few trials to tell much: {counted(results, 'result')} so far, and about {needed} are needed."
        case findings.AllFailed(failures, note):
            reason = f" The last one's note: {note}" if note else ""
            return f"No trial has a result, and {failures} failed. Try the command with bayesopt check --run.{reason}"
        case findings.AllEqual(objective, value):
            return (
                f"Every trial gave {objective} = {figure(value)}. "
                "Check that the parameters reach the program, and that it prints enough digits."
            )
        case findings.PoorFit(objective):
            return f"The model predicts {objective} poorly so far, so take its importance and curves as hints only."
        case findings.OnBound(parameter, side, bound):
            beyond = "lower" if side == "lower" else "higher"
            return f"The best values lie on the {side} bound of {parameter}, {bound}. If it can go {beyond}, let it."
        case findings.NoEffect([parameter]):
            return f"{parameter} has no effect that the trials show. Later searches can leave it out."
        case findings.NoEffect(parameters):
            return (
                f"{listing(list(parameters))} have no effect that the trials show. Later searches can leave them out."
            )
        case findings.Noisy(noise, gap, top):
            return (
                f"The noise (±{noise:.2g}) is larger than the gaps between the {top} best trials "
                f"({gap:.2g} on average), so their order may be luck. "
                "Choose with bayesopt best --predicted, or set repeats in the config."
            )
        case findings.FailingRegion(conditions, failed_inside, inside, failed_outside, outside):
            where = " and ".join(" ".join(condition) for condition in conditions)
            return (
                f"Trials fail where {where}: {failed_inside} of {inside} there, and {failed_outside} of {outside} "
                "elsewhere. Fix the cause, or keep the search out with a narrower range or a constraint."
            )
        case findings.LittleLeft(ei):
            return (
                "Little improvement is left to expect in this space: the most promising next trial would gain "
                f"about {ei:.1g}, and the latest ones gained next to nothing."
            )
        case _:
            assert_never(advice)


def _parameters(advice: Advice) -> list[str]:
    match advice:
        case findings.OnBound():
            return [advice.parameter]
        case findings.NoEffect():
            return list(advice.parameters)
        case findings.FailingRegion():
            return list(dict.fromkeys(condition.parameter for condition in advice.conditions))
    return []
