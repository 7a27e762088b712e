# What the checks that strict.py writes into a script call. It runs in bash 3.2 too, and under `set -eu`.
# $_bayesopt_notes is where the names of its two files begin.

set +o posix +B
shopt -s expand_aliases

_bayesopt_write() { # FILE TEXT. Some scripts delete their folder.
    [[ -d ${_bayesopt_notes%/*} ]] || command -p mkdir -p "${_bayesopt_notes%/*}"
    builtin echo "$2" >>"$_bayesopt_notes.$1"
}

_bayesopt_note() { # LINE. Writes down the failure before it, where it outlasts a subshell.
    local code=$?
    _bayesopt_write failed "$1 $code"
    return $code
}

_bayesopt_fail() { # LINE
    _bayesopt_note "$1" || exit
}

_bayesopt_nothing_failed() {
    [[ ! -s $_bayesopt_notes.failed ]]
}

_bayesopt_is_answer() { # Exit code 1 means "no".
    return $(($? == 1 ? 0 : $?))
}

# A writer whose reader has left gets a broken pipe, and may exit with any code. So the pipe is kept open for a moment
# more: a writer that ends within it has its own code, and one that writes on is marked before it is cut off.
_bayesopt_reader_left() { # PIPELINE WRITER
    local code=$? mark="<$1 $2 ${_bayesopt_runs[$1]-0}>"
    if read -t 0; then
        _bayesopt_watch_writer "$mark"
    else
        _bayesopt_watch_writer "$mark" <&0 >/dev/null &
    fi
    return $code
} 2>/dev/null

_bayesopt_watch_writer() { # MARK
    local rest code=0
    IFS= read -r -d '' -n 1 rest || return 0
    SECONDS=0
    IFS= read -r -d '' -n 4096 -t 1 rest || code=$?
    if ((code != 1 || (BASH_VERSINFO[0] < 4 && SECONDS > 0))); then # bash 3 gives 1 for a timeout too
        _bayesopt_write cut "$1"
    fi
}

_bayesopt_writers() { # PIPELINE HARMLESS CODE... Gives the first real failure; HARMLESS lists pairs of writer and code.
    local pipeline=$1 harmless=$2 run=${_bayesopt_runs[$1]-0} writer=0 cut=
    _bayesopt_runs[pipeline]=$((run + 1))
    _bayesopt_code=0
    shift 2
    while (($# > 1)); do
        if (($1 && !_bayesopt_code)) && [[ $harmless != *,$writer:$1,* ]]; then
            [[ ! -e $_bayesopt_notes.cut ]] || cut=$(<"$_bayesopt_notes.cut")
            if [[ $cut != *"<$pipeline $writer $run>"* ]] || (($1 > 128 && $1 < 160 && $1 != 141)); then
                _bayesopt_code=$1
            fi
        fi
        writer=$((writer + 1))
        shift
    done
    local failure=$_bayesopt_code
    ((failure)) || _bayesopt_code=$1
    return $failure
}

_bayesopt_pipeline() { # The exit code of the pipeline as a whole.
    return $_bayesopt_code
}
