from lsqlab.cli import main

main()
