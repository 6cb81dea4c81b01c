"""The trials, one module each, by the name that --trial takes."""
from . import observe, overhead, speed

TRIALS = {"speed": speed.TRIAL, "observe": observe.TRIAL, "overhead": overhead.TRIAL}
