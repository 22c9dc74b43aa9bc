"""One small file per rule: experiments in, detections out."""
