"""Labels, masks, models and backups, in and out."""
