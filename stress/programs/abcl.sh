#!/usr/bin/env bash
# Armed Bear Common Lisp compiles a file to JVM classes and runs it.
# packages: abcl
cat >work.lisp <<'END'
(defclass shape () ((size :initarg :size :reader size)))
(defclass square (shape) ())
(defgeneric area (shape))
(defmethod area ((shape shape)) (/ (size shape) 3))
(defmethod area ((shape square)) (+ (call-next-method) (expt (size shape) 2)))
(defun tak (x y z) (if (< y x) (tak (tak (1- x) y z) (tak (1- y) z x) (tak (1- z) x y)) z))
(print (loop for n below 100000 sum (area (make-instance (if (oddp n) 'shape 'square) :size n))))
(print (tak 30 20 10))
(print (loop for n below 20000 count (handler-case (/ 1 (mod n 7)) (division-by-zero () nil))))
(format t "~%~R~%" (expt 7 40))
END
abcl --noinform --noinit --batch --eval '(load (compile-file "work.lisp" :verbose nil :print nil))'
