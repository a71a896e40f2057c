"""What people read: a student's feedback, the class report and the term's overview."""
