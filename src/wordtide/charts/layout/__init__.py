"""What figures share: the theme, widths, axes and the places of labels."""
