#!/usr/bin/env bash
# Tomcat, started and stopped by its own scripts, recompiles a changed JSP and has an application redeployed 200 times.
# Every old loader must then be gone, by Tomcat's own search for leaks and by the VM's count of loaders.
# packages: tomcat10 tomcat10-admin curl
export CATALINA_HOME=/usr/share/tomcat10 CATALINA_BASE=$PWD CATALINA_PID=$PWD/pid
# Without collections of dead loaders, the classes of 200 deployments would not fit.
export CATALINA_OPTS='-Xmx256m -XX:MaxMetaspaceSize=96m'
port=$((20000 + RANDOM % 10000))
mkdir -p logs temp webapps shop/WEB-INF/{classes,lib}
cp -r $CATALINA_HOME/etc conf
cp -r /usr/share/tomcat10-admin/manager webapps
cp /usr/share/java/guava.jar shop/WEB-INF/lib
cat >conf/server.xml <<END
<Server port="$((port + 1))" address="127.0.0.1" shutdown="stop$RANDOM">
  <Listener className="org.apache.catalina.core.JreMemoryLeakPreventionListener"/>
  <Listener className="org.apache.catalina.core.ThreadLocalLeakPreventionListener"/>
  <Service name="Catalina"><Connector port="$port" address="127.0.0.1"/>
    <Engine name="Catalina" defaultHost="localhost">
      <Realm className="org.apache.catalina.realm.MemoryRealm"/>
      <Host name="localhost" appBase="webapps" autoDeploy="false"/>
    </Engine>
  </Service>
</Server>
END
password=$(head -c 12 /dev/urandom | base64)
echo "<tomcat-users><user username='me' password='$password' roles='manager-script'/></tomcat-users>" \
  >conf/tomcat-users.xml
echo '<Context><Resources cachingAllowed="false"/><JarScanner scanClassPath="false" scanManifest="false"/></Context>' \
  >conf/context.xml
check_always='<param-name>modificationTestInterval</param-name><param-value>0</param-value>'
sed -i "/JspServlet<.servlet-class>/a <init-param>$check_always</init-param>" conf/web.xml
echo '<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0" metadata-complete="true"/>' \
  >shop/WEB-INF/web.xml
page() {
  echo "<%= com.google.common.collect.ImmutableSortedSet.of($1, 100).stream().map(n -> n * n).toList() %> \${$1 + 1}"
}
get() { curl --silent --show-error --fail --noproxy '*' --user "me:$password" "http://127.0.0.1:$port/$1"; }

page 0 >shop/index.jsp
$CATALINA_HOME/bin/startup.sh >&2
trap '[[ ! -f pid ]] || kill "$(cat pid)"' EXIT
until get manager/text/list >&2 2>/dev/null; do kill -0 "$(cat pid)"; sleep 0.2; done
for deployment in {1..200}; do
  page "$deployment" >shop/index.jsp
  get "manager/text/deploy?path=/shop&update=true&war=file:$PWD/shop"
  get shop/
done
page 7777 >webapps/shop/index.jsp
touch -d '+1 minute' webapps/shop/index.jsp
get shop/ | grep 7778
# A collection beside the program may overlap a compilation, which keeps its class for that cycle.
jcmd "$(cat pid)" GC.run >&2
get 'manager/text/findleaks?statusLine=true'
jcmd "$(cat pid)" GC.class_histogram | awk '$4 ~ /ParallelWebappClassLoader$/ { print $2, $4 }'
jcmd "$(cat pid)" GC.heap_info >&2
ps -o cputime,rss -p "$(cat pid)" >&2
$CATALINA_HOME/bin/shutdown.sh 60 >&2
grep -c 'Destroying ProtocolHandler' logs/catalina.out
