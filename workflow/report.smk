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
    shell:
        command("manifest")


rule figures:
    """Draw a study's figures into results/{study}/figures/."""
    input:
        needs("figures"),
    output:
        done("figures/{study}"),
    log:
        "logs/figures/{study}.log",
    priority: -1  # Nothing but the page waits for these, so they keep every core busy to the end.
    conda:
        ENVIRONMENT
    shell:
        command("figures")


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
    shell:
        command("report")
