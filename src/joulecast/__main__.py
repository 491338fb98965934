from joulecast.app.cli import main

raise SystemExit(main())
