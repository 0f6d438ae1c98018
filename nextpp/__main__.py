from nextpp.cli.main import main

main()
