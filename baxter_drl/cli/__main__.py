from baxter_drl.cli.main import main

main()
