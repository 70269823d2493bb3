from pqlab.main import main

main()
