"""The open folder: its images, their order, and what is shown of each in the grid."""
