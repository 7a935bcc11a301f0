from rsa_exact.cli import main

main()
