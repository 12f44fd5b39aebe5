"""What every method may ask about a message: its phone numbers, values, names and slips."""
