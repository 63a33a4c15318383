"""A table study: one real data set, whose error is estimated by cross-validation."""


rule fetch:
    """Copy the first source that matches its digest into data/fetched/."""
    output:
        done("fetch/{study}"),
    log:
        "logs/fetch/{study}.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        command("fetch")


rule prepare:
    """Read the table, and turn the formula into a design matrix."""
    input:
        needs("prepare"),
    output:
        "results/{study}/columns.csv",
        done("prepare/{study}"),
    log:
        "logs/prepare/{study}.log",
    conda:
        ENVIRONMENT
    shell:
        command("prepare")


rule fit:
    """Least squares, with its diagnostics."""
    input:
        needs("fit"),
    output:
        report("results/{study}/coefficients.csv", category="{study}"),
        "results/{study}/fit.csv",
        "results/{study}/diagnostics.csv",
        done("fit/{study}"),
    log:
        "logs/fit/{study}.log",
    conda:
        ENVIRONMENT
    shell:
        command("fit")


rule cross_validate:
    """Prediction error by leave-one-out, K-fold and nested cross-validation."""
    input:
        needs("cross_validate"),
    output:
        report("results/{study}/cv.csv", category="{study}"),
        done("cross_validate/{study}"),
    log:
        "logs/cross_validate/{study}.log",
    conda:
        ENVIRONMENT
    shell:
        command("cross_validate")


rule drop_features:
    """The error without each feature in turn."""
    input:
        needs("drop_features"),
    output:
        "results/{study}/drop.csv",
        done("drop_features/{study}"),
    log:
        "logs/drop_features/{study}.log",
    conda:
        ENVIRONMENT
    shell:
        command("drop_features")


rule compare_learners:
    """Other learners on shared folds, each tuned inside every fold."""
    input:
        needs("compare_learners"),
    output:
        report("results/{study}/learners.csv", category="{study}"),
        done("compare_learners/{study}"),
    log:
        "logs/compare_learners/{study}.log",
    conda:
        ENVIRONMENT
    shell:
        command("compare_learners")


rule predict:
    """Predictions with intervals for a file of new rows."""
    input:
        needs("predict"),
    output:
        "results/{study}/predictions.csv",
        done("predict/{study}"),
    log:
        "logs/predict/{study}.log",
    conda:
        ENVIRONMENT
    shell:
        command("predict")
