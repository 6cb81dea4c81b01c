"""The trials, one module each, by the name that --trial takes."""
from . import speed

TRIALS = {"speed": speed.TRIAL}
