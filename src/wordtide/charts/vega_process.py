"""The program that `vega.py` starts. Each line in is a call to vl-convert, and each out a reply."""

import json
import signal
import sys

import vl_convert

# Drawing it loads the engine, the fonts, and the code for axes, legends and text.
_FIRST_CHART = {
    "data": {"values": [{"x": 1}]},
    "mark": "point",
    "encoding": {"x": {"field": "x", "type": "quantitative"}, "color": {"field": "x"}},
}


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when its input does
    vl_convert.vegalite_to_svg(_FIRST_CHART, allowed_base_urls=[])
    for line in sys.stdin.buffer:
        name, options = json.loads(line)
        try:
            reply = {"result": getattr(vl_convert, name)(**options)}
        except ValueError as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
