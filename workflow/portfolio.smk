"""What `story: portfolio` adds to a table study. These always use the published formula."""


rule best_subsets:
    """The exact best subset of each size."""
    input:
        needs("best_subsets"),
    output:
        "results/{study}/subsets.csv",
        done("best_subsets/{study}"),
    log:
        "logs/best_subsets/{study}.log",
    conda:
        ENVIRONMENT
    shell:
        command("best_subsets")


rule book:
    """Tables 3.1 to 3.3 of The Elements of Statistical Learning."""
    input:
        needs("book"),
    output:
        "results/{study}/book_correlations.csv",
        "results/{study}/book_coefficients.csv",
        "results/{study}/book_methods.csv",
        done("book/{study}"),
    log:
        "logs/book/{study}.log",
    conda:
        ENVIRONMENT
    shell:
        command("book")


rule claims:
    """Recompute each number that the portfolio prints, and fail if one does not come out."""
    input:
        needs("claims"),
    output:
        report("results/claims.csv", category="Ledger"),
        done("claims"),
    log:
        "logs/claims.log",
    conda:
        ENVIRONMENT
    shell:
        command("claims")
