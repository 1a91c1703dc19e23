from tagseg.cli import main

main()
