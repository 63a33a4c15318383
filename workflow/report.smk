"""From cached tables to the page. Nothing here computes a statistic."""


rule manifest:
    """Record the config and the digests, and clear away what is outdated."""
    input:
        needs("manifest"),
    output:
        "results/manifest.json",
        done("manifest"),
    log:
        "logs/manifest.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job("manifest"),
    shell:
        RUN


rule figures:
    """Draw a study's figures into results/{study}/figures/."""
    input:
        needs("figures"),
    output:
        done("figures/{study}"),
    log:
        "logs/figures/{study}.log",
    conda:
        ENVIRONMENT
    params:
        job=job("figures"),
    shell:
        RUN


rule report:
    """Fill the Quarto sources with the results, and render them."""
    input:
        needs("report"),
    output:
        report("results/report.html", category="Page"),
        done("report"),
    log:
        "logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job("report"),
    shell:
        RUN
