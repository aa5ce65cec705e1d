"""The running product: the Flask app, the job worker, and what an operator needs."""
