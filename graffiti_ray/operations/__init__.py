"""One module for each thing that a user does. Commands, the server and Python all call these."""
