exports_files(["launcher.py"])
