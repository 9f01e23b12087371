"""What real rows always satisfy, one file a kind."""

from manifill._rules.ranges import Bounds

__all__ = ["Bounds"]
