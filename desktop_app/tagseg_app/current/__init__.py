"""The image under review: its pixels, labels and prediction, and how they are looked at."""
