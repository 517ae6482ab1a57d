"""The one pipeline behind SCons, the command line and watch mode.

The ways in take and give the plain data of `api`:

    build          brings a manifest's bundles up to date. If the ledger shows that they are, it stops there
    forecast       names a build's stage files ahead of it, for `build` where the ledger cannot
    single_stage   compiles one stage without a manifest
    install        publishes a built bundle in a second folder
    report         writes the HTML report

A build with work to do opens a `session`, which holds the lock and what one process keeps between builds,
such as the programs in `built`. `rebuild` then leads it through these folders:

    sources/       reads each source once, and matches globs
    manifest/      reads the YAML
    plan/          expands globs and variants
    execute/       gets each compile from the cache, this process, a worker or a cluster
    assemble/      links each program, and makes the bundle's files
    publish/       moves those files into place, and removes only what is ours
    store/         what is kept between builds: the cache and the ledger

All of them share `problems` (diagnostics), `mistakes` (which of those are one), `explain` (why a stage was
rebuilt), `toolbox` (outside programs), `garbage`, `signals`, `stamps` and `disk`.
`unused_axes` warns of an axis that no compile consulted.
"""
