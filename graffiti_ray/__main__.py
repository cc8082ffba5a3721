from graffiti_ray.cli.app import main

main()
