"""Can these chains be trusted? ``diagnose`` answers "pass", "fail" or "unsure", and says why.

``judge.py`` lists the checks in order. Each family of findings has its own file: ``draws``,
``layout``, ``drift``, ``mixing``, ``tails``, ``hamiltonian``, ``missed`` and ``cross_check``.
The last two judge the probes that ``search`` releases.
"""

from .finding import Finding
from .judge import diagnose
from .report import Report

__all__ = ["Finding", "Report", "diagnose"]
