from landslide_cli.cli import main

main()
