from bayesopt_cli.cli.main import main

main()
