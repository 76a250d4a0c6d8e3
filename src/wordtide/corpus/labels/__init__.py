"""The scholar's labels, as they are read from a study. senses/labelling/ makes them."""
