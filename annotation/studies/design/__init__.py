"""From a design to a study that people can rate: the sample, its layout, the checks and the audit."""
