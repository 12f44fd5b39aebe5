"""The facts beside a summary: who called, and the number to ring."""
