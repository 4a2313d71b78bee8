"""What Igloo Pop has beyond its rules: the check, the Giant, the box and ear training."""
