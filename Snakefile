"""lsqlab: from the studies in a config to cached tables, figures and one page."""


include: "workflow/common.smk"
include: "workflow/tables.smk"
include: "workflow/portfolio.smk"
include: "workflow/simulation.smk"
include: "workflow/report.smk"


rule all:
    """Every table, every figure and the page."""
    default_target: True
    input:
        everything(),


rule numbers:
    """Every table, and no figure or page."""
    input:
        everything(but=PRESENTATION),


onstart:
    begin()


onsuccess:
    end()
