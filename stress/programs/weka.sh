#!/usr/bin/env bash
# Weka trains and cross-validates four kinds of classifier.
# packages: weka
# The models are not printed: Math.exp may differ in its last bit, and with it the last digits of a network's weights.
for classifier in trees.RandomForest trees.J48 functions.SMO functions.MultilayerPerceptron; do
  weka -c weka.classifiers.$classifier -- -t /usr/share/doc/weka/examples/segment-test.arff -x 3 -i -o |
    grep -v '^Time taken'
done
