"""Time every public function and every command on inputs that nobody tuned to."""
