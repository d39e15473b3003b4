"""Proposed changes to the standard: reading them, laying them over a version, and trying them."""

from .overlay import Proposed, apply_proposals

__all__ = ["Proposed", "apply_proposals"]
