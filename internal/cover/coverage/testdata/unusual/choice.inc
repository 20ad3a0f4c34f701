n > 3 ? interpret(2) :
  n > 1 && total
