if __name__ == "__main__":
    try:
        from .cli import script
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    raise SystemExit(script())
