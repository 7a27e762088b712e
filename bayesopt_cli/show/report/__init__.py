"""The HTML report: plotly figures as plain dicts, in a jinja2 template."""
