"""Weka's and FANN's times for Weka's recipe: one row a step, sigmoid units, 500 epochs."""

import numpy as np
from measuring import WEKA_JAR, output

WEKA_SOURCE = """
class Fit {
    public static void main(String[] files) throws Exception {
        var rows = new weka.core.Instances(new java.io.FileReader(files[0]));
        rows.setClassIndex(rows.numAttributes() - 1);
        long best = Long.MAX_VALUE, total = 0;
        for (int turn = 0; turn < 8 && total < 2e9; turn++) {
            long start = System.nanoTime();
            new weka.classifiers.functions.MultilayerPerceptron().buildClassifier(rows);
            total += System.nanoTime() - start;
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(best / 1e9);
    }
}
"""
FANN_SOURCE = r"""
#include <floatfann.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int count, char **words) {
    struct fann_train_data *rows = fann_read_train_from_file(words[1]);
    struct fann *net = fann_create_standard(3, rows->num_input, atoi(words[2]), rows->num_output);
    fann_set_activation_function_hidden(net, FANN_SIGMOID);
    fann_set_activation_function_output(net, rows->num_output > 1 ? FANN_SIGMOID : FANN_LINEAR);
    fann_set_training_algorithm(net, FANN_TRAIN_INCREMENTAL);
    fann_set_train_error_function(net, FANN_ERRORFUNC_LINEAR);
    fann_set_learning_rate(net, 0.3f);
    fann_set_learning_momentum(net, 0.2f);
    clock_t start = clock();
    for (int epoch = 0; epoch < 500; epoch++) fann_train_epoch(net, rows);
    printf("%f\n", (double) (clock() - start) / CLOCKS_PER_SEC);
    return 0;
}
"""


def weka_fit(path, folder):
    """The best of several fits in one Java process, so that its compiler has warmed up."""
    (folder / "Fit.java").write_text(WEKA_SOURCE)
    return float(output("java", "-cp", WEKA_JAR, folder / "Fit.java", path).split()[-1])


def weka_cross_validation(path):
    """The whole command, as a user would run it."""
    output(
        "java",
        "-cp",
        WEKA_JAR,
        "weka.classifiers.functions.MultilayerPerceptron",
        "-t",
        path,
        "-x",
        10,
    )


def fann_fit(examples, hidden, folder):
    program, table = folder / "fann", folder / "rows.txt"
    (folder / "fann.c").write_text(FANN_SOURCE)
    output("gcc", "-O2", folder / "fann.c", "-o", program, "-lfloatfann", "-lm")
    wanted = examples.wanted[examples.wanted_rows]
    header = f"{examples.rows} {examples.features.shape[1]} {wanted.shape[1]}"
    np.savetxt(table, np.hstack([examples.features, wanted]), header=header, comments="")
    return min(float(output(program, table, hidden)) for _ in range(2))
