"""The staff's side of questions: writing, judging, importing and exporting them."""
