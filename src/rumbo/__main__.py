from rumbo.gc_tuning import collect_rarely


def main() -> None:
    collect_rarely()
    from rumbo.cli import main as command

    command.main()


if __name__ == "__main__":
    main()
