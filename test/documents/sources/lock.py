# Saves a document as DOCX with a password, which LibreOffice's command line can't do.
import subprocess, sys, time, uno
from com.sun.star.beans import NamedValue, PropertyValue
from com.sun.star.connection import NoConnectException

profile, source, target = sys.argv[1:]
pipe = 'pipe,name=hearthgate-fixtures;urp;'
office = subprocess.Popen(['soffice', profile, '--headless', f'--accept={pipe}'])
local = uno.getComponentContext()
resolver = local.ServiceManager.createInstanceWithContext('com.sun.star.bridge.UnoUrlResolver', local)
for _ in range(100):
    try:
        context = resolver.resolve(f'uno:{pipe}StarOffice.ComponentContext')
        break
    except NoConnectException:
        time.sleep(0.2)
desktop = context.ServiceManager.createInstanceWithContext('com.sun.star.frame.Desktop', context)
document = desktop.loadComponentFromURL(uno.systemPathToFileUrl(source), '_blank', 0, [PropertyValue(Name='Hidden', Value=True)])
password = uno.Any('[]com.sun.star.beans.NamedValue', (NamedValue('CryptoType', 'Standard'), NamedValue('OOXMLPassword', 'secret')))
options = {'FilterName': 'MS Word 2007 XML', 'EncryptionData': password}
document.storeToURL(uno.systemPathToFileUrl(target), [PropertyValue(Name=k, Value=v) for k, v in options.items()])
document.close(True)
desktop.terminate()
office.wait()
