from sdtlab.cli.options import Command

COMMAND = Command("Show how every value of a file will be counted, without analysing it.", returns="reading")
