"""What the pages that change a study work with: uploads, jobs, names and the histogram."""
