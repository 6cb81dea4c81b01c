"""The trials, one module each, by the name that --trial takes."""
from ..trial import SoloTrial, Trial
from . import check, modes, observe, overhead, resolve, scale, speed

TRIALS: dict[str, Trial | SoloTrial] = {
    "speed": speed.TRIAL, "modes": modes.TRIAL, "observe": observe.TRIAL,
    "overhead": overhead.TRIAL, "resolve": resolve.TRIAL, "check": check.TRIAL,
    "scale": scale.TRIAL,
}
