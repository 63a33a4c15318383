"""A simulation study: the truth is known, so the error splits into bias, variance and noise."""


rule cell:
    """One cell of the grid, with `job_per_cell: true`."""
    output:
        done("cell/{study}/{cell}"),
    log:
        "logs/cell/{study}/{cell}.log",
    resources:
        mem_mb=lambda wildcards, attempt: 1500 * attempt,
        runtime=lambda wildcards, attempt: planned("cell", wildcards).places["minutes"] * attempt,
    conda:
        ENVIRONMENT
    shell:
        command("cell")


rule simulate:
    """Run every cell of the grid, or gather the cells' jobs."""
    input:
        needs("simulate"),
    output:
        report("results/{study}/decomposition.csv", category="{study}"),
        done("simulate/{study}"),
    log:
        "logs/simulate/{study}.log",
    conda:
        ENVIRONMENT
    shell:
        command("simulate")


rule illustrate:
    """The samples that the playground's story draws."""
    input:
        needs("illustrate"),
    output:
        "results/{study}/monte_carlo.csv",
        "results/{study}/sample.csv",
        done("illustrate/{study}"),
    log:
        "logs/illustrate/{study}.log",
    conda:
        ENVIRONMENT
    shell:
        command("illustrate")
