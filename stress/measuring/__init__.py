"""The parts of stress/measure and stress/compare."""
