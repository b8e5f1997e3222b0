"""Finding out whether Pulse works: the doctor, the demo and the evaluation."""
