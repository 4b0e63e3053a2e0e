"""Train and run models that answer multiple-choice questions about short stories."""
