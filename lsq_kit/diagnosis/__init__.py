"""How `check` names the slip in a wrong answer. You need not read this to use the kit."""
