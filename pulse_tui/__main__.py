from pulse_tui.cli.main import main

main()
